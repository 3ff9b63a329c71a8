"""The tables of a shop, by their columns and the headers that these usually have."""

from mgsm.tables import PART, Role

_ORDER = Role.of(
    "order",
    """order id, order no, order nr, order number, work order, work order id, work order no,
    work order number, wo, production order, shop order, case id, case:concept:name, case, job,
    job id, job no, job number, task id, 订单, 订单号, 訂單號, 订单编号, 工单, 工单号, 工單號,
    生产订单, 生产任务, 任务, 任务号, auftrag, auftragsnummer, fertigungsauftrag, auftrags nr,
    auftrag nr, 工单编号, 生产订单号, lot, batch, task""",
    "identifier",
)
_ACTIVITY = Role.of(
    "activity",
    """concept:name, activity name, operation, operation name, op, process, process step, 工序,
    工序名称, 活动, vorgang, arbeitsgang, aktivität, task, step, event""",
)
_STATION = Role.of(
    "station",
    """station id, workstation, machine, machine id, work center, work centre, equipment,
    resource, org:resource, 工位, 工位号, 设备, 設備, 设备编号, 机床, 工作中心, 资源,
    arbeitsplatz, maschine, reader""",
)
_START = Role.of(
    "start",
    """start timestamp, start datetime, start time, actual start, started, started at,
    start date, time:start, begin, 开始时间, 開始時間, 开工时间, 开始, beginn, startzeit,
    iststart, istbeginn, startdatum, 实际开始时间, 开始日期""",
    "time",
)
_END = Role.of(
    "end",
    """end timestamp, complete timestamp, completion timestamp, end datetime, end time, complete,
    complete time, completion time, completed at, finish time, actual end, actual finish, ended,
    ended at, end date, finish, completed, time:complete, 结束时间, 結束時間, 完工时间, 完成时间,
    结束, ende, endzeit, istende, enddatum, 实际结束时间, 实际完成时间, 结束日期,
    time:timestamp, timestamp, read time, read at, event time, datetime,
    时间, 時間, 时间戳, 读取时间, 报工时间, zeitstempel, time, date""",
    "time",
)
_STAGE = Role.of(
    "stage",
    """lifecycle:transition, lifecycle, transition, event type, area, zone, read point, antenna,
    location, position, 区域, 區域, 位置, 事件类型""",
)
_PIECE = Role.of(
    "piece",
    """piece id, tag, tag id, rfid, rfid tag, epc, serial, serial no, serial number, workpiece,
    标签, 标签号, 在制品, 在制品编号, 序列号""",
    "identifier",
)
_DUE = Role.of(
    "due",
    """due date, due time, due at, deadline, delivery date, promised date, required date,
    planned finish, planned end, case:due, 交期, 交货期, 交货日期, 交付日期, 计划完工时间,
    计划完工日期, 计划完成日期, liefertermin, lieferdatum, eckende,
    eckendtermin, endtermin, fälligkeit, termin""",
    "time",
)
_ORDERED = """order qty, work order qty, work order quantity, ordered, ordered qty, planned qty,
    planned quantity, lot size, 订单数量, 工单数量, 计划数量, auftragsmenge, sollmenge"""
_AMOUNT = "quantity, qty, 数量, 數量, menge"
_FINISHED = "order finished, is finished, order status, closed, 订单状态, 工单状态, 是否完工"

_DETAILS = (
    Role.of("status", "event, action, type, state, 状态, 事件"),
    _PIECE,
    PART,
    _START,
    Role.of("arrived", "arrival, arrival time, arrived at, in-buffer time, 到达时间", "time"),
    Role.of("left", "departure, departure time, left at, 离开时间", "time"),
    Role.of("report", "report type, 报工类型"),
    Role.of("order_quantity", _ORDERED, "number"),
    Role.of(
        "done",
        f"""qty completed, quantity completed, completed qty, completed quantity, qty done,
        good qty, qty good, good quantity, yield, 完成数量, 完工数量, 合格数, 合格数量, gutmenge,
        {_AMOUNT}""",
        "number",
    ),
    Role.of(
        "rejected",
        """qty rejected, quantity rejected, rejected qty, rejects, scrap, scrap qty,
        qty scrapped, 报废数, 报废数量, 不合格数, ausschuss""",
        "number",
    ),
    _DUE,
    Role.of("finished", _FINISHED),
)

LOG = (_ORDER.needed(), _ACTIVITY.needed(), _END.needed(), _STATION, _STAGE, *_DETAILS)
RFID = (_ORDER.needed(), _STATION.needed(), _END.needed(), _STAGE, *_DETAILS)
ORDERS = (
    _ORDER.needed(),
    PART,
    Role.of("quantity", f"{_AMOUNT}, order quantity, {_ORDERED}", "number"),
    _DUE,
    Role.of(
        "planned",
        """planned time, planned hours, planned days, planned duration, planzeit,
        计划工时, 计划时长,
        计划总时长, 计划周期""",
        "number",
    ),
    Role.of(
        "released",
        """release, release date, released at, planned start, order date, 下达时间, 下达日期,
        投产时间, freigabe, freigabedatum, eckstart, eckstarttermin""",
        "time",
    ),
    Role.of(
        "finished",
        f"finished at, finished on, actual finish, closed at, {_FINISHED}, status, state, 状态",
    ),
)
ROUTINGS = (
    PART.needed(),
    Role.of(
        "step",
        """sequence, seq, step no, op no, operation no, operation number, vorgangsnummer,
        vorgang nr, 工序号, 序号""",
        "number",
    ),
    _ACTIVITY,
    _STATION,
    Role.of(
        "hours",
        """hours per piece, run hours, minutes, minutes per piece, time per piece, run time,
        cycle time, processing time, standard time, 单件工时, 标准工时, 加工时间, 工时,
        stückzeit, bearbeitungszeit""",
        "number",
    ),
    Role.of(
        "setup", "setup hours, setup minutes, setup time, 准备工时, 准备时间, rüstzeit", "number"
    ),
)
CALENDAR = (
    Role.of(
        "day", "days, weekday, weekdays, day of week, date, 星期, 日期, wochentag, tag"
    ).needed(),
    Role.of(
        "start", "shift start, start time, from, begin, 开始时间, 上班时间, beginn, von"
    ).needed(),
    Role.of("end", "shift end, end time, to, until, 结束时间, 下班时间, ende, bis").needed(),
)

TABLES = {"calendar": CALENDAR, "routings": ROUTINGS, "orders": ORDERS, "rfid": RFID, "log": LOG}
