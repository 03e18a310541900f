resource "aws_vpc" "main" {
  cidr_block = "10.60.0.0/16"
}

resource "aws_ssm_parameter" "release" {
  name  = "/app/release"
  type  = "String"
  value = "first-release"
}

module "app" {
  source     = "./app"
  vpc_id     = aws_vpc.main.id
  depends_on = [aws_ssm_parameter.release]
}
