<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data;

class Route
{
    /** @param string[] $resources */
    public function __construct(
        private readonly string $httpMethod,
        private readonly string $url,
        private readonly string $service,
        private readonly string $serviceMethod,
        private readonly array $resources,
    ) {
    }

    /** @return string */
    public function getHttpMethod(): string
    {
        return $this->httpMethod;
    }

    /** @return string */
    public function getUrl(): string
    {
        return $this->url;
    }

    /** @return string */
    public function getService(): string
    {
        return $this->service;
    }

    /** @return string */
    public function getServiceMethod(): string
    {
        return $this->serviceMethod;
    }

    /** @return string[] */
    public function getResources(): array
    {
        return $this->resources;
    }
}
