/** JSON leaves DEL and the C1 control characters as they are, and a terminal obeys them. */
export function printableJson(json: string): string {
  return json.replace(/[\x7f-\x9f]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
}
