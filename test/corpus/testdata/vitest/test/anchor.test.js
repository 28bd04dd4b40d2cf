import { expect, test } from "vitest";
import { anchor } from "../src/links.js";

test("anchor", () => expect(anchor("Top")).toMatchSnapshot());
