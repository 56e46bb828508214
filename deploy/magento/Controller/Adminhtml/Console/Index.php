<?php

declare(strict_types=1);

namespace Storehand\Companion\Controller\Adminhtml\Console;

use Magento\Backend\App\Action;
use Magento\Backend\Model\View\Result\Page;
use Magento\Framework\App\Action\HttpGetActionInterface;
use Magento\Framework\Controller\ResultFactory;
use Storehand\Companion\Model\Identity\Rights;

/**
 * The menu entry. As an ordinary admin page, it is behind Magento's login, two-factor check and secret key.
 */
class Index extends Action implements HttpGetActionInterface
{
    public const ADMIN_RESOURCE = Rights::STOREHAND;

    public function execute(): Page
    {
        /** @var Page $page */
        $page = $this->resultFactory->create(ResultFactory::TYPE_PAGE);
        $page->setActiveMenu('Storehand_Companion::console');
        $page->getConfig()->getTitle()->prepend(__('Storehand'));
        // The console checks the form's Origin, which stricter policies hide. The URL's secret key stays here.
        $page->getConfig()->setMetadata('referrer', 'origin');
        $page->setHeader('Cache-Control', 'no-store', true);
        return $page;
    }
}
