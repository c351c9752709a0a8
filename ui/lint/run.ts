// The part of `npm run lint` that Biome has no rule for: cycles among folders, and the walls.

import { checkImports } from "./imports";
import { sources } from "./sources";

const problems = checkImports(sources);
if (problems.length > 0) throw new Error(`Wrong imports:\n${problems.join("\n")}`);
