const UNITS: Readonly<Record<string, number>> = { d: 86_400, h: 3600, m: 60, s: 1 };

/** The seconds in `90`, `10m` or `1h30m`. */
export function parseDuration(text: string): number | undefined {
  if (!/^(\d{1,9}|(\d{1,6}[dhms]){1,4})$/.test(text)) return undefined;
  return [...text.matchAll(/(\d+)(\D?)/g)].reduce(
    (sum, [, count, unit]) => sum + Number(count) * (UNITS[unit || 's'] ?? 1),
    0,
  );
}

/** In its largest whole unit, such as `3h`. */
export function formatDuration(seconds: number): string {
  const [unit, size] = Object.entries(UNITS).find(([, each]) => seconds >= each) ?? ['s', 1];
  return `${Math.max(0, Math.floor(seconds / size))}${unit}`;
}
