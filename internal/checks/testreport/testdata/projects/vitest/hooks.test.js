import { beforeAll, describe, test } from "vitest";

describe("with a database", () => {
  beforeAll(() => {
    throw new Error("no database");
  });
  test("never runs", () => {});
});
