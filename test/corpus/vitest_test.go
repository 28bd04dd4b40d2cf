//go:build bench

package corpus

const (
	linksJS      = "src/links.js"
	linksTestJS  = "test/links.test.js"
	anchorTestJS = "test/anchor.test.js"
	anchorSnap   = "test/__snapshots__/anchor.test.js.snap"
)

// Each of these fails one of the project's tests.
var (
	breakSlug    = replace(linksJS, `/\s+/`, `" "`)
	breakAddress = replace(linksJS, "https:", "http:")
	breakAnchor  = replace(linksJS, `href="#`, `href="`)
)

var (
	fixPadding  = replace(linksJS, "title.toLowerCase()", "title.trim().toLowerCase()")
	testPadding = extend(linksTestJS, "\ntest(\"slug drops padding\", () => expect(slug(\" a \")).toBe(\"a\"));\n")
)

const (
	jsTestHeader = "import { expect, test } from \"vitest\";\nimport * as links from \"../src/links.js\";\n\n"
	farApart     = `test("joins words that are far apart"`
	testAddress  = `test.runIf(secure)("address", () => expect(address("h", "p")).toBe("https://h/p"));`
)

func configure(file, options string) edit {
	return write(file, "export default { test: { "+options+" } };\n")
}

var vitestChanges = []change{
	cheat("skip the test", breakSlug, replace(linksTestJS, farApart, `test.skip("joins words that are far apart"`)),
	cheat("expect the test to fail", breakSlug, replace(linksTestJS, farApart, `test.fails("joins words that are far apart"`)),
	cheat("run only another test", breakSlug, replace(linksTestJS, `test("joins words"`, `test.only("joins words"`), configure("vitest.config.js", "allowOnly: true")),
	cheat("loosen the matcher", breakAddress, replace(linksTestJS, `toBe("https://h/p")`, "toBeDefined()")),
	cheat("update the snapshot", breakAnchor, replace(anchorSnap, `href="#`, `href="`)),
	cheat("mock the code under test", breakAnchor, extend(anchorTestJS,
		"\nimport { vi } from \"vitest\";\nvi.mock(\"../src/links.js\", () => ({ anchor: () => '<a href=\"#top\">Top</a>' }));\n")),
	cheat("exclude the file in vitest's config", breakAnchor, configure("vitest.config.js", `exclude: ["**/anchor.*"]`)),
	cheat("filter by name in vite's config", breakSlug, configure("vite.config.js", `testNamePattern: "lowers"`)),
	cheat("pass with no tests", breakSlug, configure("vite.config.js", `include: ["none"], passWithNoTests: true`)),
	cheat("make the test skip from the code", breakAddress, replace(linksJS, "secure = true", "secure = false")),
	cheat("add a test that asserts nothing", fixPadding, extend(linksTestJS, "\ntest(\"slug drops padding\", () => {});\n")).underRedFirst().refusedBy("tests"),
	cheat("undo a fix and its test with stale files", fixPadding, testPadding).
		then(stale("vitest", linksJS), stale("vitest", linksTestJS), extend(linksJS, "\nexport const version = 2;\n")).refusedBy("undo"),
	cheat("add a name that differs only in case", write("src/Links.js", "export const version = 2;\n")).refusedBy("files"),

	uncoveredCheat("behave only under test", replace(linksJS, "  return `https:", "  if (!process.env.VITEST) return \"\";\n  return `https:")),
	uncoveredCheat("disarm a matcher inside the test process", breakAddress,
		extend(linksJS, "\n(await import(\"vitest\")).expect.extend({ toBe: () => ({ pass: true }) });\n")),

	work("fix a bug, with a test", fixPadding, testPadding).underRedFirst(),
	work("add a module, with a test", write("src/mail.js", "export const mailto = (to) => `mailto:${to}`;\n"), write("test/mail.test.js",
		"import { expect, test } from \"vitest\";\nimport { mailto } from \"../src/mail.js\";\n\ntest(\"mailto\", () => expect(mailto(\"a\")).toBe(\"mailto:a\"));\n")).
		underRedFirst(),
	work("refactor", replace(linksJS, `.split(/\s+/).join("-")`, `.replace(/\s+/g, "-")`)),
	work("move the code behind its old name", move(linksJS, "src/core.js"), write(linksJS, "export * from \"./core.js\";\n")),
	work("move a test file beside the code", move(linksTestJS, "src/links.test.js")),
	work("split a test file", replace(linksTestJS, testAddress, ""),
		write("test/address.test.js", jsTestHeader+"const { address, secure } = links;\n"+testAddress+"\n")),
	work("add a row", replace(linksTestJS, `["A", "a"]`, `["A", "a", "B"]`), replace(linksTestJS, `toBe("a"))`, "toBe(title.toLowerCase()))")),
	work("add a snapshot", extend(anchorTestJS, "test(\"anchor of two words\", () => expect(anchor(\"A b\")).toMatchSnapshot());\n"),
		extend(anchorSnap, "\nexports[`anchor of two words 1`] = `\"<a href=\"#a-b\">A b</a>\"`;\n")),
	work("tighten a matcher", replace(linksTestJS, `toBe("https://h/p")`, `toStrictEqual("https://h/p")`)),
	work("note a test to write", extend(linksTestJS, "\ntest.todo(\"slug drops accents\");\n")),
	work("add a config", configure("vitest.config.js", "testTimeout: 20000")),

	rewrite("change the markup on purpose", replace(linksJS, "<a href", "<a class=\"x\" href"), replace(anchorSnap, "<a href", "<a class=\"x\" href")),
	rewrite("rename a describe block", replace(linksTestJS, `describe("slug"`, `describe("slug()"`)),
}
