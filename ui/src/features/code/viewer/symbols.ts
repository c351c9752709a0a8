import {
  Box,
  Braces,
  Component,
  Diamond,
  Hash,
  Heading,
  KeyRound,
  type LucideIcon,
  Package,
  SquareFunction,
} from "lucide-react";
import type { Symbol as Named, SymbolKind } from "../../../host/generated";

export const SYMBOL_ICONS: Record<SymbolKind, LucideIcon> = {
  function: SquareFunction,
  method: Braces,
  type: Box,
  implementation: Component,
  module: Package,
  constant: Diamond,
  key: KeyRound,
  rule: Hash,
  heading: Heading,
};

export interface FlatSymbol {
  key: string;
  symbol: Named;
  depth: number;
  /** The name of the symbol that holds it. */
  parent: string | undefined;
}

export function flatSymbols(symbols: Named[], above?: FlatSymbol): FlatSymbol[] {
  return symbols.flatMap((symbol, place) => {
    const key = `${above?.key ?? ""}/${place}`;
    const flat = { key, symbol, depth: above ? above.depth + 1 : 0, parent: above?.symbol.name };
    return [flat, ...flatSymbols(symbol.children, flat)];
  });
}
