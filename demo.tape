# The first minute: the story, and then the same by hand. Each Wait is also checked by go test.
Output demo.gif
Source docs/settings.tape

Hide
Type "go build -o indexq . && clear && ./indexq"
Enter
Wait+Screen /Welcome/
Show
Sleep 3s

# Push, poll, an expired reservation, and an A/B deletion in which one push is lost.
# M alone would play it; A pauses, so that space sets the pace.
Type "MA"
Wait+Screen /A connector keeps/
Sleep 3s
Type " "
Wait+Screen /9 of 9 pushed/
Sleep 4s
Type " "
Wait+Screen /reserved 4h/
Sleep 3s
Type " "
Wait+Screen /timed out/
Sleep 3s
Type " "
Wait+Screen /The labels have swapped/
Sleep 3s
Type " "
Wait+Screen /q3.doc is deleted/
Sleep 4s
Type " "
Wait+Screen /roadmap\S* +MODIFIED/
Sleep 3s
Type " "
Wait+Screen /push ✗ lost/
Sleep 4s
Type " "
Wait+Screen /2 left behind/
Sleep 4s
Type " "
Wait+Screen /1 indexed/
Sleep 2s
Type " "
Wait+Screen /runbook\S* +LOST/
Sleep 3s
Type " "
Wait+Screen /6 swap\]/
Sleep 2s
Type " "
Wait+Screen /vanished/
Sleep 7s

# The user's own store has the same drawing, and why names the sweep.
Type "X2"
Wait+Screen /6 of 9 pushed/
Sleep 2s
Type "^"
Wait+Screen /push ✗ lost/
Sleep 1s
Type "t"
Wait+Screen /handbook\S* +LOST/
Sleep 2s
Type ":why hr/handbook.pdf"
Enter
Wait+Screen /removed by the sweep of A in call/
Sleep 4s
