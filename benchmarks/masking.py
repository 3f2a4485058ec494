"""Counts the invented secrets that are masked, and the look-alikes that are wrongly changed.

The cases were written after the rules, which are not tuned on them. Keys are drawn at random when this runs.
"""

import random
import re
import string

from elephas_dagster import secrets

ALPHABETS = {"a": string.ascii_letters + string.digits, "h": "0123456789abcdef", "u": string.ascii_uppercase + "234567"}
# The secret is between « and ». In it, %a40 stands for 40 random characters of the alphabet "a".
SECRETS = r"""
getting a 401 with «sk-%a48», is it revoked?
OPENROUTER_API_KEY="«sk-or-v1-%h64»"
llm = ChatGroq(groq_api_key="«gsk_%a52»", temperature=0)
huggingface-cli login --token «hf_%a34»
git clone https://oauth2:«glpat-%a20»@git.example/ada/site.git
echo «gho_%a36» | gh auth login --with-token
"SecretAccessKey": "«%a20+%a19»",
"SessionToken": "«%a90/%a90+%a90==»"
set SENDGRID_KEY=«SG.%a22.%a43»
my bot's token from BotFather: «7123456789:AA%a33»
client.login('«MT%a24.%a6.%a38»');
wget --header="Authorization: Bearer «eyJ%a33.eyJ%a80.%a43»" https://x.example
Ocp-Apim-Subscription-Key: «%h32»
https://weather.example/data?q=Porto&appid=«%h32»
requests.get(url, auth=("ada", "«Lisb0n!rain»"))
DATABASE_URL=mysql://shop:«%a20»@10.0.0.4:3306/shop
ftp://ada:«summer19»@files.example/photos
redis-cli -a «%a24» ping
PGPASSWORD='«red kite 9»' psql -h db.example
  MYSQL_ROOT_PASSWORD: «r00tp4ss»
  - GF_SECURITY_ADMIN_PASSWORD=«grafana123»
smtp_pass = «%a16»
'password' => '«k9!Lm2#p»',
conn = psycopg2.connect(host="db", user="ada", password="«oaktree»")
webhook_secret: «whsec_%a32»
APP_KEY=«base64:%a43=»
ansible_become_password: "«Sup3rUser»"
<add key="ApiKey" value="«%a32»" />
export CLOUDFLARE_API_TOKEN=«%a20_%a19»
openssl enc -aes-256-cbc -pass pass:«%a12» -in notes.txt
The router's admin password is «Tp#88120», it's on the sticker too.
guest wifi password: «welcome2porto»
pwd is «Qwerty!23» btw
Login: ada@quill.example / Password: «Marmalade7»
my email password is '«ilovetrains»'
ok I reset the password to «N3wStart!» just now
The password to the shared drive is «lighthouse».
Grandma's iPad passcode: «1948»
my ssh passphrase is «orange river quiet lamp»
log in as admin with the password «Adm1n-2026»
Das Passwort ist «Sommer2026!»
creds are ada / «Hunt3r!x»
The client secret is «%a8~%a31»
here is the access token «%a64» for staging
License key: «%u5-%u5-%u5-%u5»
"""
ORDINARY = r"""
I keep my passwords in a notebook, which I know is bad.
The password is incorrect, please try again.
My password is the same as last year's.
The password was emailed to you on 2026-03-17.
Your password will be reset in 24 hours.
The default password is printed on the router.
My old password was embarrassing.
I think the password is nonsense.
Password strength: 4/5
Password reset link sent to ada@quill.example
Change password: Settings > Security
passwords must be 8-64 characters
The car key is in my left pocket, and the house key is with Omar.
Key takeaway: v2.3.1 fixes the leak
Her secret is sunscreen.
The token limit is 128k for gpt-4o-2024-08-06.
The token expires in 3600s.
token_type: bearer, expires_in: 3599
Unexpected token: '}' at line 14
pad_token=tokenizer.eos_token
api_key = os.getenv("OPENAI_API_KEY")
api_key=settings.openai_api_key,
self.password = generate_password_hash(password)
password: z.string().min(8),
const [password, setPassword] = useState("");
secretKeyRef: {name: db-credentials, key: password}
POSTGRES_PASSWORD_FILE=/run/secrets/db_password
STORAGE_KEY = "todo-app-v2"
<li key={item.id}>
ssh -i ~/.ssh/deploy_key -p 2222 ada@host.example
docker run -p 8080:80 nginx:1.27
Merge %h40 into %h40
ETag: "%h32"
https://video.example/watch?v=%a11&list=PL%a32
data:image/png;base64,%a200
IBAN PT50000201231234567890154, order 112-3456789-0123456
The mountain pass is 2115m high.
Drop a pin at 38.7223,-9.1393
"""


def drawn(cases: str, draw: random.Random) -> list[str]:
    filled = re.sub(r"%([ahu])(\d+)", lambda code: "".join(draw.choices(ALPHABETS[code[1]], k=int(code[2]))), cases)
    return filled.strip().splitlines()


def leaks(case: str) -> bool:
    """Tell whether any six characters in a row of the secret are left."""
    before, secret, after = re.split("[«»]", case)
    left = secrets.masked(before + secret + after)
    pieces = [secret[start : start + 6] for start in range(max(1, len(secret) - 5))]
    return any(piece in left and piece not in before + after for piece in pieces)


def main() -> None:
    draw = random.Random(0)
    hidden, ordinary = drawn(SECRETS, draw), drawn(ORDINARY, draw)
    missed, changed = list(filter(leaks, hidden)), list(filter(secrets.kinds_in, ordinary))
    print(f"Masked whole: {len(hidden) - len(missed)} of {len(hidden)}. Missed:", *missed, sep="\n  ")
    print(f"Wrongly changed: {len(changed)} of {len(ordinary)}.", *changed, sep="\n  ")


if __name__ == "__main__":
    main()
