# The product in under a minute. Each Wait is also checked by go test.
Output docs/demo.gif
Source docs/settings.tape

Hide
Type "go build -o indexq . && clear && ./indexq"
Enter
Wait+Screen /Welcome/
Show
Sleep 3s

# Push a new id.
Type "p"
Sleep 600ms
Type "hr/leave.md"
Sleep 600ms
Enter
Wait+Screen /hr.leave.md is created as NEW_ITEM under B/
Sleep 2.5s
Type "u"
Wait+Screen /Undid: push/
Sleep 1s

# Poll, ask why, and let the reservation run out.
Type "o"
Sleep 800ms
Enter
Wait+Screen /Returned 1 item from B/
Sleep 2.5s
Type "w"
Wait+Screen /No: eng.runbook.md is reserved by the poll/
Sleep 3s
Type "E"
Wait+Screen /Ended 2 reservations/
Sleep 2.5s

# Two labels find the deleted document.
Type "2"
Wait+Screen /A 4 +B 6/
Sleep 2.5s
Type@1.2s "nnn"
Wait+Screen /sales.q3.doc. +✗ left/
Sleep 1.5s
Type "N"
Wait+Screen /3 indexed/
Sleep 2.5s
Type "n"
Wait+Screen /Removed 1 item .sales.q3.doc/
Sleep 2.5s

# A traversal that stops early loses live documents, and why names the sweep.
Type@500ms "nnnnn"
Type "%"
Wait+Screen /Stopped with 6 documents not pushed/
Sleep 2.5s
Type "t"
Wait+Screen /Wrongly lost/
Sleep 3s
Type ":why wiki/intro.md"
Enter
Wait+Screen /removed by the sweep of B in call/
Sleep 4s
