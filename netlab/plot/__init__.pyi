from .charts import bars as bars
from .charts import lines as lines
from .charts import scatter as scatter
from .placement import layout as layout
from .sociogram import network as network
from .style import panels as panels
from .tables import matrix as matrix
from .trees import dendrogram as dendrogram
