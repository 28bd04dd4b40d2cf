test:
	go test -count=1 -json ./... > report.json
