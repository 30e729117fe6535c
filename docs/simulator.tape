# The simulator, with a planted bug. Each Wait is also checked by go test.
Output docs/simulator.gif
Source docs/settings.tape

Hide
Type "go build -o indexq . && clear && ./indexq --seed 7"
Enter
Wait+Screen /Welcome/
Type "5"
Wait+Screen /Days of a connector/
Show
Sleep 2s
Enter
Sleep 1s
Tab
Type "mass"
Wait+Screen /← mass-sweep →/
Sleep 1.5s
Enter
Wait+Screen /ab, seed 7, bug mass-sweep/
Sleep 1s

# The first traversal, in steps of 25 calls. A worker crashes with items in hand.
Type@300ms "nnnnnnnnnnnn"
Wait+Screen /worker-1 .* holds/
Sleep 1.5s
Type "jK"
Wait+Screen /worker-1 is dead/
Sleep 3s
Type@200ms "nnnnnnnnnnnn"

# Hours pass, until the second traversal stops early and sweeps.
Type@500ms "NNNNN"
Wait+Screen /which the repository/
Sleep 3s
Type "4"
Wait+Screen /The traversal before it may have/
Sleep 5s
