from ._assess import assess as assess
from ._assessment import Assessment as Assessment
from ._fitness import Fitness as Fitness
from ._select import select as select
from ._selection import Selection as Selection
from ._selector import Selector as Selector
