<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="1" errors="0" time="0.275753">
	<testsuite tests="3" failures="1" time="0.006000" name="toy" timestamp="2026-12-26T12:20:42Z">
		<properties>
			<property name="go.version" value="go1.26.8 linux/amd64"></property>
		</properties>
		<testcase classname="toy" name="TestFlaky" time="0.000000">
			<failure message="Failed" type="">=== RUN   TestFlaky&#xA;    toy_test.go:39: unlucky&#xA;--- FAIL: TestFlaky (0.00s)&#xA;</failure>
		</testcase>
		<testcase classname="toy" name="TestPasses" time="0.000000"></testcase>
		<testcase classname="toy" name="TestFlaky" time="0.000000"></testcase>
	</testsuite>
</testsuites>