import { encode } from '#shared/wire/codec.ts';
import { allFacts } from '../facts/gather.ts';

process.stdout.write(JSON.stringify(encode(allFacts(process.env as Record<string, string>))));
