terraform {
  required_providers {
    lab = { source = "planvet/lab" }
  }
}

resource "lab_cluster" "main" {
  label   = "shop"
  region  = "ams"
  version = "v1.24.3+2"

  node_pools {
    label         = "general"
    node_quantity = 5
    plan          = "vc2-2c-4gb"
  }
}
