import { execFile } from 'node:child_process';

/** Tells systemd, if it asked to be told. */
export function notifySystemd(...assignments: string[]): void {
  const { NOTIFY_SOCKET, PATH } = process.env;
  if (NOTIFY_SOCKET) execFile('systemd-notify', assignments, { env: { NOTIFY_SOCKET, PATH } }, () => {});
}

/** Reports readiness, and then keeps the watchdog quiet for as long as the event loop turns. */
export function announceReady(): void {
  notifySystemd('READY=1');
  const allowedMs = Number(process.env.WATCHDOG_USEC) / 1000;
  if (allowedMs > 0) setInterval(() => notifySystemd('WATCHDOG=1'), allowedMs / 3).unref();
}
