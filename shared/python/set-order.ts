import { hashNumber } from './random.ts';

const LINEAR_PROBES = 9;
const REMOVED = null;

/**
 * A set of ints that iterates in CPython's order. Ansible's set filters give lists in that order, which for ints (ports,
 * ids) is the same in every run and so ends up in files.
 */
export class IntSet {
  private slots: (bigint | typeof REMOVED | undefined)[] = new Array(8);
  private filled = 0;
  size = 0;

  constructor(items: Iterable<bigint> = []) {
    for (const item of items) this.add(item);
  }

  /** The item's slot, or the first empty one on its way, and the last removed one that was passed. */
  private probe(item: bigint): [slot: number, removed: number | undefined] {
    const { length } = this.slots;
    let perturb = BigInt.asUintN(64, hashNumber(item));
    let removed: number | undefined;
    for (
      let start = Number(perturb % BigInt(length));
      ;
      start = Number((BigInt(start * 5 + 1) + perturb) % BigInt(length))
    ) {
      const last = start + LINEAR_PROBES < length ? start + LINEAR_PROBES : start;
      for (let slot = start; slot <= last; slot++) {
        if (this.slots[slot] === undefined || this.slots[slot] === item) return [slot, removed];
        if (this.slots[slot] === REMOVED) removed = slot;
      }
      perturb >>= 5n;
    }
  }

  private resize(least = this.size * (this.size > 50_000 ? 2 : 4)): void {
    const items = this.items();
    this.slots = new Array(Math.max(8, 2 ** least.toString(2).length));
    for (const item of items) this.slots[this.probe(item)[0]] = item;
    this.filled = this.size;
  }

  private isCrowded(more: number): boolean {
    return (this.filled + more) * 5 >= (this.slots.length - 1) * 3;
  }

  items(): bigint[] {
    return this.slots.filter((item) => typeof item === 'bigint');
  }

  has(item: bigint): boolean {
    return this.slots[this.probe(item)[0]] === item;
  }

  private add(item: bigint): void {
    const [slot, removed] = this.probe(item);
    if (this.slots[slot] === item) return;
    this.slots[removed ?? slot] = item;
    this.size++;
    if (removed === undefined) this.filled++;
    if (removed === undefined && this.isCrowded(0)) this.resize();
  }

  private delete(item: bigint): boolean {
    if (!this.has(item)) return false;
    this.slots[this.probe(item)[0]] = REMOVED;
    this.size--;
    return true;
  }

  private update(other: IntSet): IntSet {
    if (other.size > 0 && this.isCrowded(other.size)) this.resize((this.size + other.size) * 2);
    if (this.filled === 0 && this.slots.length === other.slots.length)
      Object.assign(this, other, { slots: other.slots.slice() });
    else for (const item of other.items()) this.add(item);
    return this;
  }

  union(other: IntSet): IntSet {
    return new IntSet().update(this).update(other);
  }

  intersect(other: IntSet): IntSet {
    const [smaller, larger] = other.size > this.size ? [this, other] : [other, this];
    return new IntSet(smaller.items().filter((item) => larger.has(item)));
  }

  difference(other: IntSet): IntSet {
    if (this.size >> 2 <= other.size) return new IntSet(this.items().filter((item) => !other.has(item)));
    const result = new IntSet().update(this);
    for (const item of other.items()) result.delete(item);
    return result;
  }

  symmetricDifference(other: IntSet): IntSet {
    const result = new IntSet().update(other);
    for (const item of this.items()) if (!result.delete(item)) result.add(item);
    return result;
  }
}
