"""Names that millions bear, or that are among a country's commonest, which word frequencies can understate.

The lists are model-written and folded. They only ever keep a name from being judged rare.
"""

# Chinese, Korean and Vietnamese surnames, in their usual spellings. They may come first.
EAST_ASIAN_SURNAMES = frozenset(
    """wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng liang xie song tang han
    feng deng cao peng zeng xiao tian dong yuan pan yu jiang cai du ye cheng su wei lu lv ding ren shen yao cui zhong
    tan fan jin shi liao jia xia fu fang bai zou meng xiong qin qiu yin xue yan duan lei hou tao gu mao hao gong shao
    wan qian dai mo kong xiang chang wong chan cheung leung lau lam ng ho chow chiu chu hsu hsieh tsai kuo chung lim
    goh teo ong koh chua kim lee park pak choi jung jeong kang cho jo yoon yun jang im oh seo shin kwon hwang ahn yoo
    ryu jeon hong ko moon bae baek nam nguyen tran le pham hoang huynh phan vu vo dang bui do ngo duong ly truong
    dinh""".split()
)
# Any name that holds one of these is borne by many, whatever its other words.
ARABIC_WORDS = frozenset(
    """mohammed mohamed mohammad mohamad muhammad muhammed md ahmed ahmad mahmoud mahmud mustafa mostafa ali omar hassan
    hasan hussein hussain hossein ibrahim khalid khaled youssef yousef yusuf reza amir fatima fatimah fatemeh aisha
    abdul abdel abdullah abdallah abdulrahman abdulaziz el bin abu""".split()
)
_SOUTH_ASIAN = """kumar kumari singh kaur devi sharma patel shah gupta yadav khan das reddy rao naidu nair menon pillai
    iyer krishnan subramanian srinivasan raman murthy shetty hegde gowda desai mehta joshi jain agarwal aggarwal agrawal
    bansal goel verma mishra pandey tiwari shukla dubey tripathi srivastava saxena sinha jha prasad chauhan thakur
    chaudhary choudhary chowdhury kapoor malhotra chopra arora bhatia sandhu gill sidhu patil kulkarni deshpande jadhav
    pawar shinde bhat bhatt banerjee chatterjee mukherjee chakraborty ghosh bose roy sen dutta sarkar biswas mondal
    mandal islam hossain rahman uddin akter begum iqbal qureshi siddiqui ansari sheikh shaikh malik perera fernando
    shrestha thapa"""
_MIDDLE_EASTERN = """saleh salem haddad khoury mansour khalil nasser said saeed hamid aziz rashid karim hamdan suleiman
    ismail osman abbas amin farah awad yassin mousa issa najjar elsayed sayed alharbi alqahtani alotaibi alghamdi
    alshehri alzahrani almutairi benali mohammadi hosseini ahmadi karimi moradi rezaei jafari yilmaz kaya demir sahin
    celik yildiz ozturk cohen levi levy mizrahi"""
_JAPANESE = """sato suzuki takahashi tanaka watanabe ito yamamoto nakamura kobayashi kato yoshida yamada sasaki
    yamaguchi matsumoto inoue kimura hayashi shimizu saito yamazaki mori abe ikeda hashimoto"""
_AFRICAN = """okafor okeke okoro eze nwosu obi adeyemi adebayo ojo musa abubakar bello mensah owusu boateng osei diallo
    traore diop ndiaye coulibaly mwangi kamau otieno ochieng tesfaye bekele abebe banda phiri moyo ncube dlamini nkosi
    ndlovu khumalo"""
_IBERIAN = """garcia rodriguez gonzalez fernandez lopez martinez sanchez perez gomez jimenez ruiz hernandez diaz moreno
    munoz alvarez romero gutierrez torres ramirez flores vazquez vasquez ramos reyes cruz morales ortiz castillo
    chavez mendoza rivera vargas rojas silva santos oliveira souza sousa pereira ferreira costa rodrigues alves
    navarro dominguez serrano blanco molina suarez ortega delgado castro rubio marin sanz nunez iglesias medina garrido
    cortes guerrero lozano mendez herrera aguilar vega pena contreras salazar guzman soto espinoza alvarado sandoval
    acosta cabrera campos fuentes lima gomes ribeiro carvalho almeida lopes martins barbosa araujo"""
_EUROPEAN = """smith johnson williams brown jones miller davis wilson taylor muller mueller schmidt schneider fischer
    weber meyer wagner becker schulz martin bernard dubois durand moreau lefebvre leroy rossi russo ferrari esposito
    bianchi romano colombo ricci jansen janssen bakker visser peeters andersson johansson karlsson nilsson hansen
    nielsen jensen olsen nowak kowalski kowalska wisniewski wisniewska wojcik kowalczyk novak novakova horvat nagy
    kovacs popescu jovanovic petrovic papadopoulos"""
SURNAMES = EAST_ASIAN_SURNAMES.union(
    *map(str.split, (_SOUTH_ASIAN, _MIDDLE_EASTERN, _JAPANESE, _AFRICAN, _IBERIAN, _EUROPEAN))
)
