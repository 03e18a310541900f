resource "aws_db_instance" "reports" {
  identifier          = "reports"
  engine              = "postgres"
  instance_class      = "db.t3.large"
  allocated_storage   = 20
  username            = "reports"
  password            = "SECRET-CANARY-7f3a"
  apply_immediately   = true
  skip_final_snapshot = true
}
