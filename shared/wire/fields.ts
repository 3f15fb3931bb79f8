import * as z from 'zod';
import { messageOf } from '../source/error.ts';
import { decodeData, type Encoded } from './codec.ts';

/** `abort` ends the check of a long list at its first bad one. */
export const Hash = z.string().regex(/^[0-9a-f]{64}$/, { abort: true });
export const Id = z.string().regex(/^[\w-]{1,64}$/);
export const Count = z.int().nonnegative();
/** Milliseconds since 1970. */
export const Time = Count.max(8.64e15);

export const HostName = z
  .string()
  .regex(/^[^\s\p{C}]{1,253}$/u, 'a host name has 1 to 253 characters, none of them a space or a control character');

/** At least 32 random bytes, in base64url. */
export const Credential = z.string().regex(/^[\w-]{43,128}$/);

export const SignedDocument = z.object({ payload: z.string(), signature: z.string() });

/** An encoded dict of plain data, such as a host may send. */
export const DataDict = z.custom<Encoded>().superRefine((encoded, context) => {
  try {
    if (!(decodeData(encoded) instanceof Map)) context.addIssue('a dict was expected');
  } catch (error) {
    context.addIssue(messageOf(error));
  }
});

export const Pause = z.object({ by: z.string().max(200), reason: z.string().max(1000), until: Time.nullable() });
export type Pause = z.infer<typeof Pause>;
