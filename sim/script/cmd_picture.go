package script

var pictureVerb = textVerb("picture", Picture,
	"Add a line to a picture, which the next say shows in place of the pane. Spaces are kept.")
