<?xml version="1.0" encoding="utf-8"?><testsuites><testsuite name="pytest" errors="2" failures="2" skipped="4" tests="15" time="0.044" timestamp="2026-12-26T12:20:43.423683" hostname="host"><testcase classname="" name="tests.test_skipped_module" time="0.000"><skipped message="collection skipped">('/project/pytest/tests/test_skipped_module.py', 3, 'Skipped: not here')</skipped></testcase><testcase classname="" name="tests.test_unloadable" time="0.000"><error message="collection failure">ImportError while importing test module '/project/pytest/tests/test_unloadable.py'.
Hint: make sure your test modules/packages have valid Python names.
Traceback:
/usr/lib/python3.11/importlib/__init__.py:126: in import_module
    return _bootstrap._gcd_import(name[level:], package, level)
tests/test_unloadable.py:1: in &lt;module&gt;
    import missing_module
E   ModuleNotFoundError: No module named 'missing_module'</error></testcase><testcase classname="tests.test_toy" name="test_passes" time="0.001"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------
said by a test that passes

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_fails" time="0.000"><failure message="assert (1 + 2) == 4">def test_fails():
        print("said by a test that fails")
&gt;       assert 1 + 2 == 4
E       assert (1 + 2) == 4

tests/test_toy.py:10: AssertionError</failure><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------
said by a test that fails

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_skips" time="0.000"><skipped type="pytest.skip" message="not today">/project/pytest/tests/test_toy.py:13: not today</skipped><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_xfails" time="0.000"><skipped type="pytest.xfail" message="" /><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_parameters[1-2]" time="0.000"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_parameters[a/b]" time="0.000"><failure message="AssertionError: assert 'a/b' != 'a/b'">text = 'a/b'

    @pytest.mark.parametrize("text", ["1-2", "a/b", "x[0] &gt; y", "a::b.c"])
    def test_parameters(text):
&gt;       assert text != "a/b"
E       AssertionError: assert 'a/b' != 'a/b'

tests/test_toy.py:25: AssertionError</failure><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_parameters[x[0] &gt; y]" time="0.000"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_parameters[a::b.c]" time="0.000"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_one_parameter_skips[1]" time="0.000"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_one_parameter_skips[2]" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/project/pytest/tests/test_toy.py:28: unconditional skip</skipped><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy" name="test_teardown_errs" time="0.000"><error message="failed on teardown with &quot;RuntimeError: could not tidy up&quot;">@pytest.fixture
    def leaky():
        yield
&gt;       raise RuntimeError("could not tidy up")
E       RuntimeError: could not tidy up

tests/test_toy.py:36: RuntimeError</error><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase><testcase classname="tests.test_toy.TestGroup" name="test_method" time="0.000"><system-out>--------------------------------- Captured Log ---------------------------------

--------------------------------- Captured Out ---------------------------------

</system-out><system-err>--------------------------------- Captured Err ---------------------------------

</system-err></testcase></testsuite></testsuites>