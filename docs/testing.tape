# indexq test finds a bug, and its record shows how. Each Wait is also checked by go test.
Output docs/testing.gif
Source docs/settings.tape

Hide
Type "go build -o indexq . && go build -o foldersync ./sim/examples/foldersync && clear && PS1='$ ' sh"
Enter
Wait+Screen /^[$]/
Show

Type "./indexq test -- ./foldersync"
Enter
Wait+Screen /Step through it/
Sleep 9s

Type@30ms "./indexq open indexq-seed-1-removed-while-live.iq"
Enter
Wait+Screen /│ round 0: the repository is built/
Sleep 1s
Type@400ms "            "
Wait+Screen /round 1: 429 for the push/
Sleep 2s
Type " "
Wait+Screen /429, injected/
Sleep 2s
Type@700ms "    "
Wait+Screen /Removed 1 item/
Sleep 4s
