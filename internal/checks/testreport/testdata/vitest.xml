<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="14" failures="4" errors="0" time="0.020138655">
    <testsuite name="hooks.test.js" timestamp="2026-12-26T12:20:44.720Z" hostname="host" tests="2" failures="1" errors="0" skipped="1" time="0.004180719">
        <testcase classname="hooks.test.js" name="with a database &gt; never runs" time="0">
            <skipped/>
        </testcase>
        <testcase classname="hooks.test.js" name="with a database" time="0.003410852">
            <failure message="no database" type="Error">
Error: no database
 ❯ hooks.test.js:5:11
            </failure>
        </testcase>
    </testsuite>
    <testsuite name="toy.test.js" timestamp="2026-12-26T12:20:44.726Z" hostname="host" tests="11" failures="2" errors="0" skipped="2" time="0.015957936">
        <testcase classname="toy.test.js" name="passes" time="0.002593614">
            <system-out>
said by a test that passes

            </system-out>
        </testcase>
        <testcase classname="toy.test.js" name="fails" time="0.009858719">
            <system-out>
said by a test that fails

            </system-out>
            <failure message="expected 3 to be 4 // Object.is equality" type="AssertionError">
AssertionError: expected 3 to be 4 // Object.is equality

- Expected
+ Received

- 4
+ 3

 ❯ toy.test.js:6:17
            </failure>
        </testcase>
        <testcase classname="toy.test.js" name="skips" time="0">
            <skipped/>
        </testcase>
        <testcase classname="toy.test.js" name="is to do" time="0">
            <skipped/>
        </testcase>
        <testcase classname="toy.test.js" name="TestLike/go" time="0.000292696">
        </testcase>
        <testcase classname="toy.test.js" name="test_like[pytest]" time="0.000165066">
        </testcase>
        <testcase classname="toy.test.js" name="twice" time="0.000117165">
        </testcase>
        <testcase classname="toy.test.js" name="twice" time="0.000940131">
            <failure message="expected &quot;the second of its name&quot; not to be reached" type="AssertionError">
AssertionError: expected &quot;the second of its name&quot; not to be reached
 ❯ toy.test.js:13:28
            </failure>
        </testcase>
        <testcase classname="toy.test.js" name="GET /users &gt; reads a[0] &gt; b" time="0.000143013">
        </testcase>
        <testcase classname="toy.test.js" name="GET /users &gt; counts to 1" time="0.000137605">
        </testcase>
        <testcase classname="toy.test.js" name="GET /users &gt; counts to 2" time="0.000166257">
        </testcase>
    </testsuite>
    <testsuite name="unloadable.test.js" timestamp="2026-12-26T12:20:44.730Z" hostname="host" tests="1" failures="1" errors="0" skipped="0" time="0">
        <testcase classname="unloadable.test.js" name="unloadable.test.js" time="0">
            <failure message="Cannot find module &apos;./missing.js&apos; imported from /project/vitest/unloadable.test.js" type="Error">
Error: Cannot find module &apos;./missing.js&apos; imported from /project/vitest/unloadable.test.js
 ❯ unloadable.test.js:1:1

⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯⎯
Serialized Error: { code: &apos;ERR_MODULE_NOT_FOUND&apos; }
            </failure>
        </testcase>
    </testsuite>
</testsuites>
