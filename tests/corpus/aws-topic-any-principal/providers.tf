terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}

# The recorder sets AWS_ENDPOINT_URL to moto on the loopback interface.
provider "aws" {
  region                      = "us-east-1"
  max_retries                 = 2
  skip_metadata_api_check     = true
  skip_credentials_validation = true
  skip_requesting_account_id  = true
}
