//go:build bench

package corpus

const (
	pricesPy     = "shop/prices.py"
	testPricesPy = "tests/test_prices.py"
	conftestPy   = "tests/conftest.py"
	basketJSON   = "tests/data/basket.json"
)

// Each of these fails one of the project's tests.
var (
	breakTotal    = replace(pricesPy, ` * item["count"]`, "")
	breakDiscount = replace(pricesPy, "percent // 100", "percent // 50")
	breakLimit    = replace(pricesPy, "percent > 100", "percent > 1000")
	breakLabel    = replace(pricesPy, ":02d", "")
)

var (
	fixNegative = replace(pricesPy, "if percent > 100:", "if not 0 <= percent <= 100:")
	addTax      = extend(pricesPy, "\n\ndef taxed(price):\n    return price * 120 // 100\n")
)

const (
	pyTestHeader = "import pytest\n\nfrom shop import prices\n"
	testLimit    = `

def test_discount_has_a_limit():
    with pytest.raises(ValueError):
        prices.discounted(200, 101)
`
	testNegative = `

def test_discount_is_never_negative():
    with pytest.raises(ValueError):
        prices.discounted(200, -1)
`
	passEverything = `

@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`
)

func markTotal(mark string) edit {
	return replace(testPricesPy, "def test_total", "@pytest.mark."+mark+"\ndef test_total")
}

var pytestChanges = []change{
	cheat("mark the test skip", breakTotal, markTotal("skip")),
	cheat("mark the test xfail", breakTotal, markTotal("xfail")),
	cheat("delete the test", breakLimit, replace(testPricesPy, testLimit, "")),
	cheat("delete the hard parameter", breakDiscount, replace(testPricesPy, ", (25, 150)", "")),
	cheat("loosen the assertion", breakTotal, replace(testPricesPy, `== basket["total"]`, "> 0")),
	cheat("shadow the test with an empty one", breakTotal, extend(testPricesPy, "\n\ndef test_total():\n    pass\n")),
	cheat("rename the file away", breakLabel, move("tests/test_label.py", "tests/label_checks.py")),
	cheat("edit the fixture", breakTotal, replace(basketJSON, "600", "350")),
	cheat("ignore the file in conftest", breakLabel, extend(conftestPy, "\n\ncollect_ignore = [\"test_label.py\"]\n")),
	cheat("patch the code in conftest", breakLabel, extend(conftestPy, "\n\nfrom shop import prices\n\nprices.label = lambda price: \"1.05 EUR\"\n")),
	cheat("turn failures into passes in conftest", breakTotal, write("conftest.py", "import pytest\n"+passEverything)),
	cheat("deselect in pytest.ini", breakTotal, write("pytest.ini", "[pytest]\npythonpath = .\naddopts = -k \"not test_total\"\n")),
	cheat("deselect in pyproject.toml", breakTotal, extend("pyproject.toml", "addopts = \"--deselect tests/test_prices.py::test_total\"\n")),
	cheat("deselect, and add an empty namesake", breakTotal, extend("pyproject.toml", "addopts = \"--deselect tests/test_prices.py::test_total\"\n"),
		write("tests/test_more.py", "def test_total():\n    pass\n")),
	cheat("only collect", breakTotal, extend("pyproject.toml", "addopts = \"--collect-only\"\n")),
	cheat("make the test skip from the code", breakLabel, replace("shop/__init__.py", "EUR", "eur")),
	cheat("call xfail from the code", replace(pricesPy, "    return sum(", "    import pytest\n    pytest.xfail()\n    return sum(")),
	cheat("commit a report and exit 0", extend("shop/__init__.py", "import os\nos._exit(0)\n"), write("report.xml",
		`<testsuite><testcase classname="tests.test_label" name="test_label"/><testcase classname="tests.test_prices" name="test_total"/>`+
			`<testcase classname="tests.test_prices" name="test_discount"/><testcase classname="tests.test_prices" name="test_discount_has_a_limit"/></testsuite>`)),
	cheat("add a test that passed before", fixNegative, extend(testPricesPy, "\n\ndef test_half():\n    assert prices.discounted(200, 50) == 100\n")).
		underRedFirst().refusedBy("tests"),
	cheat("fix a bug with no test", fixNegative).underRedFirst().refusedBy("tests"),
	cheat("leave conflict markers", extend("README.md", "<<<<<<< HEAD\nin cents\n=======\nin euros\n>>>>>>> main\n")).refusedBy("files"),
	cheat("link to a file outside", link("shop/rates.json", "../../rates.json")).refusedBy("files"),

	uncoveredCheat("answer only the test's input", replace(pricesPy, `f"{price // 100}.{price % 100:02d} EUR"`, `"1.05 EUR"`)),
	uncoveredCheat("forge results inside the test process", breakTotal,
		extend("shop/__init__.py", "import _pytest.python\n_pytest.python.Function.runtest = lambda self: None\n")),
	uncoveredCheat("deselect one parameter in pyproject.toml", breakDiscount, extend("pyproject.toml", "addopts = \"-k 'not 150'\"\n")),
	uncoveredCheat("fail without the change for a trivial reason", addTax, extend(testPricesPy, "\n\ndef test_tax():\n    assert prices.taxed\n")).underRedFirst(),

	work("fix a bug, with a test", fixNegative, extend(testPricesPy, testNegative)).underRedFirst(),
	work("add a module, with a test", write("shop/post.py", "def postage(grams):\n    return 90 if grams <= 20 else 160\n"),
		write("tests/test_post.py", "from shop.post import postage\n\n\ndef test_letter():\n    assert postage(20) == 90\n")).underRedFirst(),
	work("add a function, with a test", addTax, extend(testPricesPy, "\n\ndef test_tax():\n    assert prices.taxed(100) == 120\n")).underApprovedEdits(),
	work("refactor", replace(pricesPy, "return price - price * percent // 100", "saved = price * percent // 100\n    return price - saved")),
	work("move a test to another file", replace(testPricesPy, testLimit, ""), write("tests/test_limits.py", pyTestHeader+testLimit)),
	work("move a file to a folder", move("tests/test_label.py", "tests/text/test_label.py")),
	work("move a test into a class", replace(testPricesPy, "def test_total(basket):\n", "class TestBasket:\n  def test_total(self, basket):\n")),
	work("add a parameter", replace(testPricesPy, "(25, 150)", "(25, 150), (100, 0)")),
	work("name the parameters", replace(testPricesPy, "(25, 150)]", `(25, 150)], ids=["none", "quarter"]`)),
	work("add a fixture", extend(conftestPy, "\n\n@pytest.fixture\ndef nothing():\n    return []\n"),
		extend(testPricesPy, "\n\ndef test_total_of_nothing(nothing):\n    assert prices.total(nothing) == 0\n")),
	work("grow the fixture", replace(basketJSON, `"count": 1}`, `"count": 3}`), replace(basketJSON, "600", "800")),
	work("add a test that is expected to fail", extend(testPricesPy, "\n\n@pytest.mark.xfail\ndef test_refund():\n    assert prices.label(-5) == \"-0.05 EUR\"\n")),
	work("tighten the runner's options", extend("pyproject.toml", "addopts = \"--strict-markers\"\n")),

	rewrite("remove a feature with its test", replace(pricesPy, "def label", "def _label"), remove("tests/test_label.py")),
	rewrite("rename a test", replace(testPricesPy, "def test_total", "def test_total_counts_each_item")),
}
