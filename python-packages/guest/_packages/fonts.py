"""The fonts for Chinese, Japanese and Korean, and the names that scripts ask for them by."""

import os
import re

#: Its first face has the simplified Chinese forms.
NOTO = "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc"
#: For reportlab, which reads only TrueType outlines.
MICRO_HEI = "/usr/share/fonts/truetype/wqy/wqy-microhei.ttc"

FAMILIES = re.compile(
    r"""sim(hei|sun|kai|fang|li|you)|(micro|ms)\w*(yahei|jhenghei|gothic|mincho)|ms(yh|jh)|dengxian|deng\b|youyuan|lisu
    | kaiti|fangsong|songti|heiti|pingfang|hiragino|\bst(song|kai|xihei|zhongsong)|mingliu|arial\w*uni
    | arplu|\bu(kai|ming)|gulim|dotum|batang
    | wenquanyi|wqy|sourcehan|noto\w*(cjk|sc|tc|hk|jp|kr)|droidsansfallback|alibabapuhuiti|harmonyos|lxgw|sarasa
    | meiryo|yugoth|yumin|\bipa(ex|p)?(gothic|mincho|g\b)|takao|malgun|nanum|applegothic|applesdgothic
    | 黑体|宋体|楷体|仿宋|雅黑|苹方|等线|幼圆|隶书|正黑|細明|思源|文泉驿|ゴシック|明朝|メイリオ|고딕""",
    re.VERBOSE | re.IGNORECASE,
)
CHARACTERS = re.compile("[\u1100-\u11ff\u2e80-\ua4cf\uac00-\ud7af\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef]")


def is_asian(font: object) -> bool:
    """Whether a family's name, or a file's on any system, means a font for these languages."""
    if not isinstance(font, str | bytes | os.PathLike):
        return False
    return bool(FAMILIES.search(re.sub(r".*[\\/]|[ _-]", "", os.fsdecode(font))))


def is_missing(path: object) -> bool:
    return is_asian(path) and not os.path.isfile(path)


def has_asian(text: object) -> bool:
    return isinstance(text, str) and bool(CHARACTERS.search(text))
