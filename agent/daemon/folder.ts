import { join, resolve } from 'node:path';
import { xdgFolder } from '#shared/folders.ts';

const SYSTEM_FOLDER = '/var/lib/towline/agent';

/** Where this user's agent keeps its state. TOWLINE_AGENT_DIR lets several agents share a machine. */
export function agentFolder(): string {
  const chosen = process.env.TOWLINE_AGENT_DIR;
  if (chosen) return resolve(chosen);
  return process.getuid?.() === 0 ? SYSTEM_FOLDER : join(xdgFolder('XDG_STATE_HOME', '.local/state'), 'agent');
}

/** Whether this is the machine's own agent, the one that systemd runs and that may reboot or upgrade it. */
export function isSystemAgent(): boolean {
  return agentFolder() === SYSTEM_FOLDER;
}

/** For what means nothing after a reboot. The machine's agent uses /run, which a full disk does not affect. */
export function runtimeFolder(): string {
  return isSystemAgent() ? '/run/towline' : join(agentFolder(), 'run');
}
