expect words "$(words 'one two three')" 3
