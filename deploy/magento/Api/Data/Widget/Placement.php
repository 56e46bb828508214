<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Widget;

class Placement
{
    public function __construct(
        private readonly string $pageGroup,
        private readonly string $layoutHandle,
        private readonly string $container,
        private readonly array $entityIds,
        private readonly ?string $template,
    ) {
    }

    /** @return string */
    public function getPageGroup(): string
    {
        return $this->pageGroup;
    }

    /** @return string */
    public function getLayoutHandle(): string
    {
        return $this->layoutHandle;
    }

    /** @return string */
    public function getContainer(): string
    {
        return $this->container;
    }

    /**
     * The categories or products that it is limited to.
     *
     * @return int[]
     */
    public function getEntityIds(): array
    {
        return $this->entityIds;
    }

    /** @return string|null */
    public function getTemplate(): ?string
    {
        return $this->template;
    }
}
