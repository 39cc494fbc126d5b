"""The small classes of words that `lexical` counts, by language."""

from collections.abc import Sequence

# `common` only tells the language. Words that also mean something else often are left out, such as
# English "like" and the German pronouns "ihr" and "Sie". An apostrophe ends a French word.
LISTS = {
    "en": {
        "common": "the and to of that it is you i was this with have but for not my what they",
        "fillers": "uh uhm um umm er erm ah eh hm hmm mm mmm",
        "i": "i i'm i've i'll i'd me my mine myself",
        "we": "we we're we've we'll we'd us our ours ourselves",
        "you": "you you're you've you'll you'd your yours yourself yourselves",
        "negations": "no not never nothing nobody none neither nor cannot can't don't doesn't "
        "didn't isn't aren't wasn't weren't won't wouldn't couldn't shouldn't haven't hasn't "
        "hadn't ain't",
    },
    "de": {
        "common": "der die das und ich ist nicht ein eine zu mit auch auf aber wir habe sich dass",
        "fillers": "äh ähm öh öhm eh ehm hm hmm mh mhm",
        "i": "ich mich mir mein meine meinem meinen meiner meines",
        "we": "wir uns unser unsere unserem unseren unserer unseres",
        "you": "du dich dir dein deine deinem deinen deiner deines euch euer eure",
        "negations": "nein nicht nichts nie niemals niemand kein keine keinem keinen keiner keines",
    },
    "fr": {
        "common": "le les et est je j' c' pas une des qui dans pour que il vous ça de la avec",
        "fillers": "euh heu hum ben bah hein",
        "i": "je j' me m' moi mon ma mes",
        "we": "nous notre nos",
        "you": "tu te toi ton ta tes vous votre vos",
        "negations": "non pas jamais rien aucun aucune ni",
    },
    "es": {
        "common": "el los las y es que de la en no una por con para pero muy yo lo del como",
        "fillers": "eh em ehm ah mm mmm",
        "i": "yo me mi mí mis conmigo mío mía",
        "we": "nosotros nosotras nos nuestro nuestra nuestros nuestras",
        "you": "tú te ti tu tus contigo usted ustedes vosotros vosotras",
        "negations": "no nunca jamás nada nadie ningún ninguna ninguno ni tampoco",
    },
    "nl": {
        "common": "het een en ik dat van niet je de is maar ook op met voor zijn heb wel dan",
        "fillers": "uh uhm eh ehm euh hm hmm",
        "i": "ik me mij mijn m'n mezelf mijzelf",
        "we": "we wij ons onze",
        "you": "je jij jou jouw jullie u uw jezelf",
        "negations": "nee niet geen nooit niets niks niemand nergens",
    },
}
WORDS = {code: {k: set(v.split()) for k, v in own.items()} for code, own in LISTS.items()}
# In its own language, a text has at least this share of the common words, and more than of others'.
MIN_COMMON_SHARE = 0.15


def guess_language(words: Sequence[str]) -> str:
    """Empty if it is none of those here, or if the text does not show which."""
    counts = {code: sum(word in own["common"] for word in words) for code, own in WORDS.items()}
    second, best = sorted(counts, key=counts.__getitem__)[-2:]
    is_clear = counts[best] > max(counts[second], MIN_COMMON_SHARE * len(words))
    return best if is_clear else ""
