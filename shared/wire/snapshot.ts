import * as z from 'zod';
import { Count, Hash } from './fields.ts';

export const MAX_PROJECT_FILES = 200_000;
export const MAX_SNAPSHOT_MEBIBYTES = 64;
const MAX_PATH = 4096;
const MAX_FLAGS = 1000;

const InnerPath = z
  .string()
  .max(MAX_PATH)
  .refine((path) => !path.includes('\0') && path.split('/').every((part) => !['', '.', '..'].includes(part)), {
    error: 'a path must lie inside the project',
    abort: true,
  });

const Flags = z.array(z.string()).max(MAX_FLAGS);

const SettingValue = z.union([z.null(), z.boolean(), z.number(), z.string(), Flags.readonly()]);

/** A project as it is published: its files by hash, vaults still closed, and all that only the publisher could know. */
export const Snapshot = z.object({
  files: z
    .array(z.object({ path: InnerPath, hash: Hash, size: Count, mode: Count.max(0o7777) }))
    .max(MAX_PROJECT_FILES),
  /** Empty ones. */
  folders: z.array(InnerPath).max(MAX_PROJECT_FILES),
  playbooks: z
    .array(z.string().max(MAX_PATH, { abort: true }))
    .min(1)
    .max(MAX_FLAGS),
  /** Paths in the project, or lists of hosts with a comma in them. */
  inventories: Flags,
  /** What each inventory script printed, by its path and arguments parted by spaces. */
  scripts: z.record(z.string(), z.string()),
  config: z.object({ given: z.record(z.string(), SettingValue), file: z.string().nullable() }),
  /** Each `-e` as it was written. An `@file` is a path in the project. */
  extraVariables: Flags,
  tags: Flags,
  skipTags: Flags,
  /** The inputs that towline.yml declares. A null was not set; files are in base64. */
  env: z.record(z.string(), z.string().nullable()),
  outsideFiles: z.record(z.string(), z.string()),
});
export type Snapshot = z.infer<typeof Snapshot>;
