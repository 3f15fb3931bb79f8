import { encode } from '#shared/wire/codec.ts';
import { readFacts } from '../facts/gather.ts';

process.stdout.write(JSON.stringify(encode(readFacts({ environment: process.env as Record<string, string> }))));
