// A Date whose local time is UTC. With it Vega draws the same chart in every time zone.
// painter.py runs this file too, so it imports nothing and has one export.
const Native = globalThis.Date;
const ZONE = /(\dZ|\b(UTC?|GMT|[ECMP][SD]T)\b.*|:\d\d(\.\d+)?\s*[+-]\d\d:?(\d\d)?)\s*$/i;

export class UtcDate extends Native {
  constructor(...parts) {
    if (parts.length > 1) super(Native.UTC(...parts));
    else if (typeof parts[0] === "string") super(UtcDate.parse(parts[0]));
    else super(...parts);
  }

  // JavaScript reads 2020-01-01 as UTC, but 2020-01-01T00:00 and Jan 1 2020 as local time.
  static parse(value) {
    const text = String(value).trim();
    const plain = Native.parse(text);
    if (Number.isNaN(plain) || ZONE.test(text) || /^\d{4}(-\d\d){0,2}$/.test(text)) return plain;
    const inUtc = Native.parse(text + (/\dT\d/.test(text) ? "Z" : " UTC"));
    return Number.isNaN(inUtc) ? plain - new Native(plain).getTimezoneOffset() * 60000 : inUtc;
  }

  getTimezoneOffset() {
    return 0;
  }

  toString() {
    return this.toUTCString();
  }
}

for (const name of Object.getOwnPropertyNames(Native.prototype)) {
  if (/^[gs]etUTC/.test(name)) UtcDate.prototype[name.replace("UTC", "")] = Native.prototype[name];
}
