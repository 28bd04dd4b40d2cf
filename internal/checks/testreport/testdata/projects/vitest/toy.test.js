import { describe, expect, test } from "vitest";

test("passes", () => console.log("said by a test that passes"));
test("fails", () => {
  console.log("said by a test that fails");
  expect(1 + 2).toBe(4);
});
test.skip("skips", () => {});
test.todo("is to do");
test("TestLike/go", () => {});
test("test_like[pytest]", () => {});
test("twice", () => {});
test("twice", () => expect.unreachable("the second of its name"));

describe("GET /users", () => {
  test("reads a[0] > b", () => {});
  test.each([1, 2])("counts to %i", () => {});
});
