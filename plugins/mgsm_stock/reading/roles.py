"""The tables of a store, by their columns and the headers that these usually have."""

from dataclasses import replace

from mgsm.tables import PART, Role

_PART = replace(PART, headers=(*PART.headers, "unique id", "code", "id", "name")).needed()
_AMOUNT = "qty, units, 数量, 數量, menge"

TERMS = (
    Role.of("group", "part group, family, category, product group, material group, 类别, 物料组"),
    Role.of(
        "price",
        """unit price, cost price, unit cost, standard cost, standard price, purchase price,
        cost, 单价, 單價, 价格, 成本, preis, stückpreis""",
        "number",
    ),
    Role.of(
        "lead_time",
        """lt, lead time days, lead time weeks, lead time months, lead time in days,
        lead time in weeks, lead time in months, lead time periods, planned delivery time,
        delivery time, 提前期, 采购提前期, 交货周期,
        planlieferzeit, lieferzeit in tagen, purchase lead time, supplier lead time,
        replenishment lead time, lieferzeit, wiederbeschaffungszeit, wbz""",
    ),
    Role.of("lead_time_unit", "lt unit, 提前期单位"),
    Role.of(
        "on_hand",
        """stock on hand, qty on hand, quantity on hand, on hand qty, soh, stock, current stock,
        stock level, in stock, inventory, 库存, 庫存, 现有库存, 库存数量, bestand, lagerbestand,
        frei verwendbar, 现存量, 结存数量""",
        "number",
    ),
    Role.of(
        "on_order",
        "qty on order, open orders, in transit, 在途, 在途数量, bestellbestand",
        "number",
    ),
    Role.of("backorders", "backorder, backlog, 欠货, 欠货数量, rückstand", "number"),
    Role.of(
        "minimum_order",
        """moq, minimum order quantity, min order quantity, minimum order qty, min order qty,
        min order, 最小订货量, 最小起订量, 起订量, mindestbestellmenge""",
        "number",
    ),
    Role.of(
        "pack_size",
        "pack, pack qty, pack quantity, order multiple, multiple, 包装数量, 包装量, vpe",
        "number",
    ),
    Role.of(
        "order_cost",
        "ordering cost, cost per order, fixed cost, fixed order cost, 订货成本, bestellkosten",
        "number",
    ),
    Role.of("criticality", "critical, is critical, ved, 关键性, 关键件, 重要性, kritisch"),
    Role.of(
        "min",
        """current min, min stock, min level, minimum, reorder point, rop, 最低库存, 订货点,
        meldebestand""",
        "number",
    ),
    Role.of(
        "max",
        "current max, max stock, max level, maximum, order up to, 最高库存, höchstbestand",
        "number",
    ),
)

WIDE = (_PART, *TERMS)
LONG = (
    _PART,
    Role.of(
        "period",
        """date, month, week, quarter, year month, yearmonth, posting date, issue date,
        transaction date, invoice date, sales date, order date, day, ds, timestamp, time, 日期,
        月份, 周, 期间, 年月, 出库日期, datum, monat, woche, kw, periode,
        buchungsdatum, buch dat, pstng date, belegdatum, 过账日期, 单据日期, 业务日期""",
    ).needed(),
    Role.of(
        "quantity",
        f"""demand, demand qty, sales, sold, qty sold, units sold, usage, consumption, issued,
        qty issued, issues, 需求, 需求量, 销量, 用量, 出库数量, verbrauch, bedarf, absatz,
        实发数量, 领用数量, {_AMOUNT}, menge in erfassme, y""",
        "number",
    ).needed(),
    Role.of("year", "年, 年份, jahr"),
    Role.of(
        "type",
        """transaction type, bewegungsart, bwa, movement, movement type, mvt, 类型, 业务类型,
        单据类型, 移动类型, 出入库类型""",
        "identifier",
    ),
    Role.of("document", "document no, invoice, invoice no, order, order no, 单号"),
    *TERMS,
)
STOCK = (_PART, Role.of("as_of", "date, stock date, 日期, datum", "time"), *TERMS)
_OPEN = """open qty, open quantity, outstanding, outstanding qty, on order, qty on order, 在途数量,
    未交数量, offene menge"""
BARE = (_PART, Role.of("quantity", _AMOUNT))
PLAN = (_PART, Role("expected_fill"))
ON_ORDER = (_PART, Role.of("open", _OPEN))
OPEN_ORDERS: tuple[Role, ...] = (
    _PART,
    Role.of(
        "quantity", f"{_OPEN}, order qty, order quantity, ordered, 订单数量, {_AMOUNT}", "number"
    ).needed(),
    Role.of(
        "due",
        """due date, eta, expected, expected date, expected delivery, delivery date, arrival,
        arrival date, receipt date, 到货日期, 预计到货, 交期, 交货日期, 预计到货日期,
        liefertermin, lieferdatum""",
        "time",
    ),
    Role.of(
        "purchase_order", "po, po no, po number, 采购单号, 采购订单, bestellung, bestellnummer"
    ),
)
EXPECTED = (_PART, *OPEN_ORDERS[2:])
OPEN_ORDERS += (Role.of("ordered_on", "order date, po date, 下单日期, bestelldatum"),)
