"""The tables of a shop, by their columns and the headers that these usually have."""

from dataclasses import replace
from typing import Literal

from mgsm.tables import Role


def _role(name: str, headers: str, kind: Literal["text", "number", "time"] = "text") -> Role:
    return Role(name, tuple(header.strip() for header in headers.split(",")), kind, required=False)


def _required(role: Role) -> Role:
    return replace(role, required=True)


_ORDER = _role(
    "order",
    """order id, order no, order nr, order number, work order, work order id, work order no,
    work order number, wo, production order, shop order, case id, case:concept:name, case, job,
    job id, job no, job number, task id, 订单, 订单号, 訂單號, 订单编号, 工单, 工单号, 工單號,
    生产订单, 生产任务, 任务, 任务号, auftrag, auftragsnummer, fertigungsauftrag, lot, batch,
    task""",
)
_PART = _role(
    "part",
    """part number, part no, part nr, part id, part type, item, item number, item no, material,
    material number, product, product type, article, sku, part desc, part description, part name,
    case:part, 零件, 零件号, 零件號, 零件类型, 物料, 物料号, 物料编码, 产品, 产品类型, 图号,
    teil, teilenummer, artikel""",
)
_ACTIVITY = _role(
    "activity",
    """concept:name, activity name, operation, operation name, op, process, process step, 工序,
    工序名称, 活动, vorgang, arbeitsgang, aktivität, task, step, event""",
)
_STATION = _role(
    "station",
    """station id, workstation, machine, machine id, work center, work centre, equipment,
    resource, org:resource, 工位, 工位号, 设备, 設備, 设备编号, 机床, 工作中心, 资源,
    arbeitsplatz, maschine, reader""",
)
_START = _role(
    "start",
    """start timestamp, start datetime, start time, actual start, started, started at,
    start date, time:start, begin, 开始时间, 開始時間, 开工时间, 开始, beginn, startzeit""",
    "time",
)
_END = _role(
    "end",
    """end timestamp, complete timestamp, completion timestamp, end datetime, end time, complete,
    complete time, completion time, completed at, finish time, actual end, actual finish, ended,
    ended at, end date, finish, completed, time:complete, 结束时间, 結束時間, 完工时间, 完成时间,
    结束, ende, endzeit, time:timestamp, timestamp, read time, read at, event time, datetime,
    时间, 時間, 时间戳, 读取时间, 报工时间, zeitstempel, time, date""",
    "time",
)
_STAGE = _role(
    "stage",
    """lifecycle:transition, lifecycle, transition, event type, area, zone, read point, antenna,
    location, position, 区域, 區域, 位置, 事件类型""",
)
_PIECE = _role(
    "piece",
    """piece id, tag, tag id, rfid, rfid tag, epc, serial, serial no, serial number, workpiece,
    标签, 标签号, 在制品, 在制品编号, 序列号""",
)
_DUE = _role(
    "due",
    """due date, due time, due at, deadline, delivery date, promised date, required date,
    planned finish, planned end, case:due, 交期, 交货期, 交货日期, 交付日期, 计划完工时间,
    liefertermin, termin""",
    "time",
)
_ORDERED = """order qty, work order qty, work order quantity, ordered, ordered qty, planned qty,
    planned quantity, lot size, 订单数量, 工单数量, 计划数量, auftragsmenge, sollmenge"""
_AMOUNT = "quantity, qty, 数量, 數量, menge"
_FINISHED = "order finished, is finished, order status, closed, 订单状态, 工单状态, 是否完工"

_DETAILS = (
    _PIECE,
    _PART,
    _START,
    _role("arrived", "arrival, arrival time, arrived at, in-buffer time, 到达时间", "time"),
    _role("left", "departure, departure time, left at, 离开时间", "time"),
    _role("report", "report type, 报工类型"),
    _role("order_quantity", _ORDERED, "number"),
    _role(
        "done",
        f"""qty completed, quantity completed, completed qty, completed quantity, qty done,
        good qty, qty good, good quantity, yield, 完成数量, 完工数量, 合格数, 合格数量, gutmenge,
        {_AMOUNT}""",
        "number",
    ),
    _role(
        "rejected",
        """qty rejected, quantity rejected, rejected qty, rejects, scrap, scrap qty,
        qty scrapped, 报废数, 报废数量, 不合格数, ausschuss""",
        "number",
    ),
    _DUE,
    _role("finished", _FINISHED),
)

LOG = (_required(_ORDER), _required(_ACTIVITY), _required(_END), _STATION, _STAGE, *_DETAILS)
RFID = (*map(_required, (_ORDER, _STATION, _END)), _STAGE, *_DETAILS)
ORDERS = (
    _required(_ORDER),
    _PART,
    _role("quantity", f"{_AMOUNT}, order quantity, {_ORDERED}", "number"),
    _DUE,
    _role(
        "planned",
        """planned time, planned hours, planned days, planned duration, 计划工时, 计划时长,
        计划总时长, 计划周期""",
        "number",
    ),
    _role(
        "released",
        """release, release date, released at, planned start, order date, 下达时间, 下达日期,
        投产时间""",
        "time",
    ),
    _role(
        "finished",
        f"finished at, finished on, actual finish, closed at, {_FINISHED}, status, state, 状态",
    ),
)
ROUTINGS = (
    _required(_PART),
    _role(
        "step",
        "sequence, seq, step no, op no, operation no, operation number, 工序号, 序号",
        "number",
    ),
    _ACTIVITY,
    _STATION,
    _role(
        "hours",
        """hours per piece, run hours, minutes, minutes per piece, time per piece, run time,
        cycle time, processing time, standard time, 单件工时, 标准工时, 加工时间, 工时""",
        "number",
    ),
    _role(
        "setup", "setup hours, setup minutes, setup time, 准备工时, 准备时间, rüstzeit", "number"
    ),
)
CALENDAR = (
    _required(
        _role("day", "days, weekday, weekdays, day of week, date, 星期, 日期, wochentag, tag")
    ),
    _required(
        _role("start", "shift start, start time, from, begin, 开始时间, 上班时间, beginn, von")
    ),
    _required(_role("end", "shift end, end time, to, until, 结束时间, 下班时间, ende, bis")),
)

TABLES = {"calendar": CALENDAR, "routings": ROUTINGS, "orders": ORDERS, "rfid": RFID, "log": LOG}
