<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="23" failures="12" errors="3" time="3.330879">
	<testsuite tests="0" failures="0" time="0.000000" name="" timestamp="0001-01-01T00:00:00Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="17" failures="4" skipped="4" time="0.029000" name="toy" timestamp="2026-12-26T12:20:38Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="toy" name="TestFails" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFails&#xA;    toy_test.go:11: �[31mgot 3�[0m, want 4 ��&#xA;--- FAIL: TestFails (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="toy" name="TestTable/bad_one/a.b" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable/bad_one/a.b&#xA;    toy_test.go:17: the bad case&#xA;--- FAIL: TestTable/bad_one/a.b (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="toy" name="TestTable" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestTable&#xA;--- FAIL: TestTable (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="toy" name="TestFlaky" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFlaky&#xA;    toy_test.go:39: unlucky&#xA;--- FAIL: TestFlaky (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="toy" name="TestSkips" time="0.000000">
			<skipped message="=== RUN   TestSkips&#xA;    toy_test.go:13: not today&#xA;--- SKIP: TestSkips (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="toy" name="TestTable/later" time="0.000000">
			<skipped message="=== RUN   TestTable/later&#xA;    toy_test.go:18: &#xA;--- SKIP: TestTable/later (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="toy" name="TestEverySubtestSkips/a" time="0.000000">
			<skipped message="=== RUN   TestEverySubtestSkips/a&#xA;    toy_test.go:22: &#xA;--- SKIP: TestEverySubtestSkips/a (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="toy" name="TestSkipsAfterASubtest" time="0.000000">
			<skipped message="=== RUN   TestSkipsAfterASubtest&#xA;    toy_test.go:27: &#xA;--- SKIP: TestSkipsAfterASubtest (0.00s)&#xA;=== RUN   TestSkipsAfterASubtest/a&#xA;--- PASS: TestSkipsAfterASubtest/a (0.00s)&#xA;"></skipped>
		</testcase>
		<testcase classname="toy" name="TestPasses" time="0.000000"></testcase>
		<testcase classname="toy" name="TestTable/good" time="0.000000"></testcase>
		<testcase classname="toy" name="TestEverySubtestSkips" time="0.000000"></testcase>
		<testcase classname="toy" name="TestSkipsAfterASubtest/a" time="0.000000"></testcase>
		<testcase classname="toy" name="TestParallel/a" time="0.000000"></testcase>
		<testcase classname="toy" name="TestParallel" time="0.000000"></testcase>
		<testcase classname="toy" name="FuzzSeeds/seed#0" time="0.000000"></testcase>
		<testcase classname="toy" name="FuzzSeeds" time="0.000000"></testcase>
		<testcase classname="toy" name="Example" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="1" failures="0" time="0.012000" name="toy/badmain" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">PASS&#xA;a goroutine leaked&#xA;FAIL&#x9;toy/badmain&#x9;0.011s&#xA;</failure>
		</testcase>
		<testcase classname="toy/badmain" name="TestPasses" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="1" failures="0" time="0.000000" name="toy/exits" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="toy/exits" name="TestExits" time="0.013000"></testcase>
	</testsuite>
	<testsuite tests="2" failures="2" time="3.016000" name="toy/hangs" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">panic: test timed out after 3s&#xA;&#x9;running tests:&#xA;&#x9;&#x9;TestHangs (3s)&#xA;&#x9;&#x9;TestHangs/inner (3s)&#xA;&#xA;goroutine 5 [running]:&#xA;testing.(*M).startAlarm.func1()&#xA;&#x9;testing/testing.go:2802 +0x354&#xA;created by time.goFunc&#xA;&#x9;time/sleep.go:215 +0x2d&#xA;&#xA;goroutine 1 [chan receive]:&#xA;testing.(*T).Run(0x58be4954008, {0x585b20?, 0x0?}, 0x592e18)&#xA;&#x9;testing/testing.go:2109 +0x4e5&#xA;testing.runTests.func1(0x58be4954008)&#xA;&#x9;testing/testing.go:2585 +0x3e&#xA;testing.tRunner(0x58be4954008, 0x58be490ac58)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;testing.runTests({0x584d58, 0x3}, {0x585b29, 0x9}, 0x58be4910108, {0x6c9300, 0x1, 0x1}, {0xc2c40a2691add10c, 0xb2e3bb1e, ...})&#xA;&#x9;testing/testing.go:2583 +0x505&#xA;testing.(*M).Run(0x58be490e280)&#xA;&#x9;testing/testing.go:2443 +0x6ac&#xA;main.main()&#xA;&#x9;_testmain.go:46 +0x9b&#xA;&#xA;goroutine 18 [chan receive]:&#xA;testing.(*T).Run(0x58be4954248, {0x585021?, 0x4ea653?}, 0x592ec0)&#xA;&#x9;testing/testing.go:2109 +0x4e5&#xA;toy/hangs.TestHangs(0x58be4954248?)&#xA;&#x9;toy/hangs/hangs_test.go:9 +0x26&#xA;testing.tRunner(0x58be4954248, 0x592e18)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 1&#xA;&#x9;testing/testing.go:2101 +0x4c5&#xA;&#xA;goroutine 19 [sleep]:&#xA;time.Sleep(0x34630b8a000)&#xA;&#x9;runtime/time.go:363 +0x165&#xA;toy/hangs.TestHangs.func1(0x58be4954488?)&#xA;&#x9;toy/hangs/hangs_test.go:9 +0x1d&#xA;testing.tRunner(0x58be4954488, 0x592ec0)&#xA;&#x9;testing/testing.go:2036 +0xea&#xA;created by testing.(*T).Run in goroutine 18&#xA;&#x9;testing/testing.go:2101 +0x4c5&#xA;FAIL&#x9;toy/hangs&#x9;3.016s&#xA;</failure>
		</testcase>
		<testcase classname="toy/hangs" name="TestHangs" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestHangs&#xA;=== RUN   TestHangs/inner&#xA;</failure>
		</testcase>
		<testcase classname="toy/hangs" name="TestHangs/inner" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestHangs/inner&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="toy/importer" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;toy/importer [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="toy/nobuild" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;toy/nobuild [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="toy/notests" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
	</testsuite>
	<testsuite tests="2" failures="1" time="0.010000" name="toy/panics" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="toy/panics" name="TestPanics" time="-0.000000">
			<failure message="Failed" type="">=== RUN   TestPanics&#xA;panic: out of the blue&#xA;&#xA;goroutine 20 [running]:&#xA;toy/panics.TestPanics.func1()&#xA;&#x9;toy/panics/panics_test.go:8 +0x25&#xA;created by toy/panics.TestPanics in goroutine 19&#xA;&#x9;toy/panics/panics_test.go:8 +0x1a&#xA;</failure>
		</testcase>
		<testcase classname="toy/panics" name="TestBefore" time="0.000000"></testcase>
	</testsuite>
	<testsuite tests="0" failures="0" time="0.000000" name="toy/vetted" timestamp="2026-12-26T12:20:39Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="" name="TestMain" time="0.000000">
			<failure message="Failed" type="">FAIL&#x9;toy/vetted [build failed]&#xA;</failure>
		</testcase>
	</testsuite>
</testsuites>