import type { Host } from '../../host/host.ts';

/** Whether one of systemd's `...ctl` tools can work: they reach their service over the system bus. */
export function canAskSystemd(host: Host, tool: string): boolean {
  return (
    host.exists('/run/systemd/system') && host.exists('/run/dbus/system_bus_socket') && host.which(tool) !== undefined
  );
}
