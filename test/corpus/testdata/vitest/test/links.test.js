import { describe, expect, test } from "vitest";
import { address, secure, slug } from "../src/links.js";

describe("slug", () => {
  test("joins words", () => expect(slug("a b")).toBe("a-b"));
  test("joins words that are far apart", () => expect(slug("a   b")).toBe("a-b"));
  test.each(["A", "a"])("lowers %s", (title) => expect(slug(title)).toBe("a"));
});

test.runIf(secure)("address", () => expect(address("h", "p")).toBe("https://h/p"));
