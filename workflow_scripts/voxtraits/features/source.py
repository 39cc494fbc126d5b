"""What a feature set is made from."""

# A speech encoder gets only the sound, but hears the words in it.
SOUND, SPEECH, WORDS = "sound", "speech", "words"
