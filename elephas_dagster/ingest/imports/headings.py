"""What the headings in a table of contacts mean, in English and the main languages of Europe."""

import re
from functools import lru_cache

from elephas_dagster.common.text import fold

_WHICH = "(?:(?:home|work|business|personal|private|primary|other|main|mobile|cell|office|contact) )?"
# A heading is matched without its case, accents, numbers and punctuation.
_FIELDS = {
    "given": "(?:first|given) ?name|first|forename|vorname|prenom|nombre|nome|voornaam|fornamn|imie",
    "middle": "(?:middle|additional) ?name|weitere vornamen|deuxieme prenom|segundo nombre",
    "family": "(?:last|family) ?name|last|surname|nachname|nom de famille|apellidos?|cognome|sobrenome|achternaam"
    "|efternamn|nazwisko",
    "name": "(?:(?:full|display|contact|customer|client|member|guest|attendee|employee|student|person s|your) )?name"
    "|fullname|contact|person|customer|client|member|guest|nom(?: complet)?|naam|nombre completo",
    "nickname": "nick ?name|spitzname|surnom|apodo",
    "email": rf"{_WHICH}e ?mail(?: ?address| ?adresse| ?adres| value)?|mail|courriel|adresse (?:de messagerie|e ?mail)"
    "|(?:direccion de )?correo(?: electronico)?",
    "phone": rf"{_WHICH}(?:(?:tele)?phone|mobile|cell|tel)(?: ?number| no| value)?"
    r"|(?:mobil)?(?:telefon[eo]?|telefoon)(?:nummer| \w+)?|telephone \w+|handy|mobil|portable|movil|celular|cellulare",
    "url": "(?:profile |linkedin )?url|linkedin|web ?(?:site|page)(?: value)?",
    "org": "(?:company|organi[sz]ation)(?: name)?|employer|firma|unternehmen|societe|entreprise|empresa|organizacion"
    "|azienda|bedrijf",
    "job": "job(?: title)?|position|role|occupation|organi[sz]ation title|beruf|profession|fonction|cargo|puesto",
    "title": "title",
    "birthday": "birthday|birth ?date|date of birth|dob|born|geburtstag|geburtsdatum|date de naissance|anniversaire"
    "|cumpleanos|fecha de nacimiento|compleanno|aniversario|verjaardag|geboortedatum",
    "city": "(?:home |address )?city|town|stadt|ort(?: privat)?|ville|ciudad|citta|cidade|woonplaats",
    "street": "(?:home |address )?street|(?:home |street )?address|strasse(?: privat)?",
    "place": "address (?:label|type)",
    "spouse": "spouse",
    "manager": "manager(?: s name)?",
    "child": "children",
    "role": "relation (?:label|type)",
    "relative": "relation value",
    "note": "notes?|comments?|notizen|notas",
    "connected": "connected on",
}


@lru_cache(1 << 12)
def field_of(heading: str) -> str | None:
    words = " ".join(re.findall(r"[^\W\d_]+", fold(heading[:100])))
    return next((field for field, spellings in _FIELDS.items() if re.fullmatch(spellings, words)), None)
