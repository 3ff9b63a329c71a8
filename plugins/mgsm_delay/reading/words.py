"""What the words in a log's cells mean. Case, spaces and punctuation do not count."""

import polars as pl

_STAGES = {
    "arrived": """arrived arrive arrival schedule scheduled assign reassign queued queue inbuffer
        inputbuffer bufferin in 入缓存区 入緩存區 到达""",
    "started": """started start begin resume machine machining processing 加工区 加工區 开始 开工
        breakdown down failure 故障""",
    "ended": """ended end complete completed finish finished done stop unknown outbuffer
        outputbuffer bufferout out 出缓存区 出緩存區 结束 完成 完工 repaired up 修复
        suspend pause ateabort piabort abort withdraw autoskip manualskip""",
    "left": "left leave transfer transport transit intransit 转运 轉運",
}
_KINDS = {
    "setup": "setup changeover 换型 准备 调机 rüsten",
    "breakdown": """breakdown machinebreakdown down downtime failure repaired up 故障 设备故障 停机
        修复 störung""",
    "interrupted": "suspend pause ateabort piabort abort withdraw autoskip manualskip",
}
_REPORT_LETTERS = {"s": "setup", "b": "breakdown"}
_STATUSES = {
    True: """finished yes y true 1 x closed complete completed done shipped delivered teco cancelled
        canceled cnf dlv clsd ja 是 完工 已完工 完成 已完成 关闭 已关闭 已结案
        结案 wahr fertig abgeschlossen erledigt beendet geliefert storniert tabg abgs glft rück""",
    False: """open no n false 0 released rel created planned new started running active inprogress
        inprocess crtd pcnf wip hold onhold nein 否 未完工 未完成 进行中 生产中 已下达 未开工 未开始
        待生产 falsch offen inarbeit freigegeben eröffnet geplant frei erof eröf trüc""",
}
# SAP lists all of an order's statuses in one cell, such as "REL PCNF PRT".
_SAP_STATUSES = {
    True: r"\b(TECO|CLSD|DLV|CNF|TABG|ABGS|GLFT|RÜCK)\b",
    False: r"\b(CRTD|REL|ERÖF|EROF|FREI)\b",
}
_BOOKENDS = r"^(artificial)?(start|end)(event)?$|^[▶■]$"


def stage(texts: pl.Expr) -> pl.Expr:
    return _meaning(texts, {w: name for name, words in _STAGES.items() for w in words.split()})


def kind(texts: pl.Expr, *, is_report_type: bool = False) -> pl.Expr:
    meanings = {word: name for name, words in _KINDS.items() for word in words.split()}
    return _meaning(texts, meanings | (_REPORT_LETTERS if is_report_type else {}))


def is_finished(texts: pl.Expr) -> pl.Expr:
    meanings = {word: str(truth) for truth, words in _STATUSES.items() for word in words.split()}
    listed = (
        pl.when(texts.str.contains(codes)).then(is_so) for is_so, codes in _SAP_STATUSES.items()
    )
    return pl.coalesce(_meaning(texts, meanings) == "True", *listed)


def is_bookend(texts: pl.Expr) -> pl.Expr:
    """The names that process-mining tools give to the events that they put around each case."""
    return _key(texts).str.contains(_BOOKENDS)


def _meaning(texts: pl.Expr, meanings: dict[str, str]) -> pl.Expr:
    return _key(texts).replace_strict(meanings, default=None, return_dtype=pl.String)


def _key(texts: pl.Expr) -> pl.Expr:
    return texts.str.normalize("NFKC").str.to_lowercase().str.replace_all(r"[\s\p{P}]", "")
