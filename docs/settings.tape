# What the tapes share. Render one from the repository's root: vhs demo.tape
Set Shell bash
Set FontFamily "JetBrains Mono"
Set FontSize 16
Set Width 1000
Set Height 600
Set Padding 12
Set Framerate 10
Set TypingSpeed 60ms
Set WaitTimeout 120s
Set CursorBlink false
