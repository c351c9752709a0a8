/** The characters that hide, or that reorder what is around them. Joiners count only after ASCII, since scripts and emoji need them. */
export const INVISIBLE =
  /[\p{Cc}\u00ad\u115f\u1160\u180e\u200b\u2028-\u202e\u2060-\u2069\u3164\ufeff\uffa0\u{e0000}-\u{e007f}](?<![\t\n])|(?<![^ -~\t\n])(?:[\u061c\u200c\u200e\u200f]|\u200d|[\ufe00-\ufe0e])|[\u{e0100}-\u{e01ef}]/gu;

export const nameOf = (code: number) => `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
