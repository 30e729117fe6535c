# Debugging a live connector. Each Wait is also checked by go test.
Output docs/debugging.gif
Source docs/settings.tape

Hide
Type "go build -o indexq . && go build -o example ./engine/doctor/example && clear && ./indexq --listen 127.0.0.1:8787 --clock manual --init <(echo break op=sweep; ./example -url http://127.0.0.1:8787 -pause 80ms &>/dev/null &)"
Enter
Wait+Screen /ACTIVE 1 break op=sweep/
Show

# The first sweep is harmless.
Wait+Screen /HELD 1 sweep B · It would remove nothing/
Sleep 3s
Type "3"
Wait+Screen /wiki +index +page-30/
Sleep 2s
Type "P"

# The second would take 18 pages.
Wait+Screen /HELD 1 sweep A · It would remove 18 items/
Sleep 3s
Type "V"
Wait+Screen /ACCEPTED +A +page-13/
Sleep 3s
Type "qP"
Wait+Screen /Doctor.1./
Sleep 1.5s

# The doctor names the mistake, and Enter goes to the call.
Type "4"
Wait+Screen /The sweep of A removed 18 of 30 items/
Sleep 5s
Enter
Wait+Screen /▸44 .*wiki +sweep +A +18 items/
Sleep 3s

# The tables as they were just before it.
Type "k@"
Wait+Screen /REWOUND after call 43 of 44/
Sleep 4s
