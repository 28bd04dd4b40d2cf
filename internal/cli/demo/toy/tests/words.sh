expect spaces "$(words 'one two three')" 3
