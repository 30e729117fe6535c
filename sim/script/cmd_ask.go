package script

var askVerb = textVerb("ask", Ask,
	"Ask the learner to predict what the next command does. The choices follow.")
