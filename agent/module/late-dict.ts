import type { Scalar, Value } from '#shared/values/value.ts';

/** A dict of which some members cost a process to know, and are only found out if something reads them. */
export class LateDict extends Map<Scalar, Value> {
  private readonly late = new Map<Scalar, () => Value>();

  setLate(key: string, read: () => Value): void {
    this.late.set(key, read);
    this.set(key, null);
  }

  override get(key: Scalar): Value | undefined {
    const read = this.late.get(key);
    if (read) {
      this.late.delete(key);
      this.set(key, read());
    }
    return super.get(key);
  }

  private settled(): Map<Scalar, Value> {
    return new Map(Array.from(this.keys(), (key) => [key, this.get(key) ?? null]));
  }

  override entries(): MapIterator<[Scalar, Value]> {
    return this.settled().entries();
  }

  override values(): MapIterator<Value> {
    return this.settled().values();
  }

  override [Symbol.iterator](): MapIterator<[Scalar, Value]> {
    return this.entries();
  }

  override forEach(visit: (value: Value, key: Scalar, map: Map<Scalar, Value>) => void): void {
    this.settled().forEach(visit);
  }
}
