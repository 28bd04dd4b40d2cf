sh check.sh && echo released
