<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Urls;

class Rewrite
{
    public function __construct(
        private readonly int $id,
        private readonly int $storeId,
        private readonly string $requestPath,
        private readonly string $targetPath,
        private readonly int $redirectType,
        private readonly string $entityType,
        private readonly int $entityId,
        private readonly ?string $sku,
        private readonly ?string $description,
    ) {
    }

    /** @return int */
    public function getId(): int
    {
        return $this->id;
    }

    /** @return int */
    public function getStoreId(): int
    {
        return $this->storeId;
    }

    /** @return string */
    public function getRequestPath(): string
    {
        return $this->requestPath;
    }

    /** @return string */
    public function getTargetPath(): string
    {
        return $this->targetPath;
    }

    /**
     * 301 or 302, or 0 if the target is served under the request path.
     *
     * @return int
     */
    public function getRedirectType(): int
    {
        return $this->redirectType;
    }

    /** @return string */
    public function getEntityType(): string
    {
        return $this->entityType;
    }

    /** @return int */
    public function getEntityId(): int
    {
        return $this->entityId;
    }

    /** @return string|null */
    public function getSku(): ?string
    {
        return $this->sku;
    }

    /** @return string|null */
    public function getDescription(): ?string
    {
        return $this->description;
    }
}
