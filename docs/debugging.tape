# From a failed test to a passing one, in the workbench. Each Wait is also checked by go test.
Output docs/debugging.gif
Source docs/settings.tape

Hide
Type "go build -o indexq . && go build -o foldersync ./sim/examples/foldersync && echo ./foldersync >sync.sh && clear && PS1='$ ' sh -i"
Enter
Wait+Screen /^[$]/
Show

Type@40ms "./indexq test --open --seeds 4 -- sh sync.sh"
Enter
Wait+Screen /Held before the harm/
Sleep 8s

# The doctor has seen the cause, and the sweep then does the harm.
Type "4"
Wait+Screen /was refused, and no later call/
Sleep 4s
Type "7P"
Wait+Screen /missing handbook/
Sleep 4s

# The edit, in place of an editor in another window.
Ctrl+Z
Wait+Screen /Stopped/
Type@40ms "echo ./foldersync -fixed >sync.sh"
Sleep 1s
Enter
Type "fg"
Enter
Wait+Screen /C play again/
Sleep 1.5s
Type "C"
Wait+Screen /PASSED: 4 seeds/
Sleep 5s
